module batch

go 1.24

require charthouse v0.1.0

replace charthouse => ../../../../bindings/go
