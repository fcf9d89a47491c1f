module charthouse

go 1.24
