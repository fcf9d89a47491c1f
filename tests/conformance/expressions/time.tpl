# Layouts
{{ dateInZone "January Jan Monday Mon 1 01 2 _2 02 __2 002 15 3 03 4 04 5 05 2006 06 PM pm MST" 1704423845 "UTC" }}
{{ dateInZone "Janet Month Jan2 _2006 __2006 007 00 0 6 7 8 9 Z0 -0" 1720000000 "UTC" }}
{{ range list "UTC" "Asia/Kolkata" "America/St_Johns" }}{{ dateInZone "Z07 Z0700 Z07:00 Z070000 Z07:00:00 -07 -0700 -07:00 -070000 -07:00:00 MST|" 0 . }}{{ end }}
{{ toDate "05" "07.012300" | date "05.0 .000 ,000000 .000000000000 .9 .999 ,999999999 .001 .990" }}
{{ range list -62135596801 -99999999999 253402300800 9999999999999 }}{{ dateInZone "2006 06 Jan 2 Mon 15:04:05 MST|" . "Europe/Paris" }}{{ end }}
{{ range list "" "Local" "Nowhere/Land" "../UTC" "/etc/localtime" "Europe" "EST" "Etc/GMT+5" "Asia/Dubai" }}{{ date_in_zone "15 MST|" 1720000000 . }}{{ end }}
{{ range list 1711846799 1711846800 4118000000 -3000000000 }}{{ dateInZone "15:04:05 MST -07:00:00|" . "Europe/Paris" }}{{ end }}
{{ htmlDate 86400 }} {{ htmlDate (int64 86400) }} {{ htmlDateInZone 0 "America/Lima" }}
# Anything but a time or an integer means now.
{{ range list 1.0 "0" nil true }}{{ eq (date "2006" .) (date "2006" now) }}{{ end }}
# Parsing
{{ toDate "2006-01-02" "2024-02-29" }}|{{ toDate "2006-01-02" "2023-02-29" }}|{{ toDate "" "" }}|{{ toDate "2" "32" }}
{{ range list "Z" "+00:00" "+05:30" "-24:60" "+25:00" "z" ".5Z" ",1234567891Z" ".Z" }}{{ toDate "2006-01-02T15:04:05Z07:00" (print "2024-01-02T3:04:05" .) }}|{{ end }}
{{ range list "UTC" "GMT" "GMT+3" "GMT-24" "CEST" "ABCD" "WITA" "ChST" "+03" "AB" "ABCDET" }}{{ toDate "2006 MST" (print "2024 " .) }}|{{ end }}
{{ range list "68" "69" "-1" "+1" "1" }}{{ (toDate "06" .).Year }} {{ end }}
{{ range list "2024 060" "2023 060" "2024 366" "2023 366" "2024 000" "2024 60" }}{{ toDate "2006 002" . | htmlDate }} {{ end }}
{{ toDate "__2 1" " 32 2" }}|{{ toDate "__2 1" " 32 1" }}|{{ toDate "002 2" "032 2" }}
{{ range list "12AM" "12PM" "1PM" "0PM" "13PM" "1pm" }}{{ toDate "3PM" . | date "15" }} {{ end }}
{{ toDate "Mon Jan _2  2006" "fRI   dEC  5 2024" }}|{{ toDate "2006 " "2024" }}|{{ toDate "2006" "2024 " }}
{{ toDate "05.000" "01.12" }}|{{ toDate "05.000" "01,123" }}|{{ toDate "05.999" "01" }}|{{ toDate "05 .0" "01.5 .5" }}
{{ mustToDate "2006" "x" }}
{{ mustToDate "2006-01-02" "2024-04-31" }}
# The time as a value
{{ $t := toDate "2006-01-02 15:04:05 -0700" "2024-03-01 12:00:00.5 +0130" }}{{ toJson $t }} {{ toYaml (list $t) }} {{ quote $t }} {{ typeOf $t }} {{ kindOf $t }} {{ empty $t }} {{ unixEpoch $t }}
{{ toDate "x" "y" | toJson }} {{ toDate "x" "y" | unixEpoch }} {{ (toDate "x" "y").IsZero }}
{{ toDate "" "" | dateModify "-1h" | mustToJson }}
{{ eq (toDate "2006" "2024") (toDate "2006" "2024") }} {{ deepEqual (toDate "2006" "2024") (toDate "2006" "2025") }} {{ eq (toDate "2006" "2024") ((toDate "2006" "2024").UTC) }}
{{ toDate "2006" "2024" | deepCopy }} {{ printf "%s|%v|%q" (toDate "2006" "2024") (toDate "2006" "2024") (toDate "2006" "2024") }}
{{ regexMatch ` m=\+\d+\.\d{9}$` (toString now) }} {{ contains "m=" (toString now.UTC) }} {{ contains "m=-" (now | dateModify "-1h" | toString) }}
{{ unixEpoch 1 }}
{{ now.wall }}
# Methods
{{ with toDate "2006-01-02 15:04:05" "2024-12-31 23:58:57.123456789" }}{{ .Year }} {{ .Month }} {{ .Day }} {{ .Hour }} {{ .Minute }} {{ .Second }} {{ .Nanosecond }} {{ .Weekday }} {{ .YearDay }} {{ .Unix }} {{ .UnixMilli }} {{ .UnixMicro }} {{ .UnixNano }} {{ .IsDST }} {{ .Location }} {{ .UTC.Location.String }} {{ .Month.String }} {{ int .Month }} {{ typeOf .Weekday }} {{ .Format "Jan" }} {{ .GoString }}{{ end }}
{{ with toDate "2006-01-02" "2024-01-31" }}{{ .AddDate 0 1 0 }}|{{ .AddDate -1 -13 -400 }}|{{ .Add 1500 }}|{{ .Truncate 604800000000000 }}|{{ .Round 604800000000000 }}|{{ .Round 0 }}{{ end }}
{{ $a := toDate "2006" "2024" }}{{ $b := toDate "2006 -07" "2024 +01" }}{{ $a.After $b }} {{ $a.Before $b }} {{ $a.Equal $a.UTC }} {{ $b.Compare $a }} {{ $a.Sub $b }} {{ $a.In $b.Location }} {{ $b.Local }} {{ $b.GoString }} {{ $a.Sub (toDate "" "") }}
{{ with toDate "2006 -07" "2024 +01" }}{{ .MarshalText }} {{ toString .MarshalJSON }} {{ .MarshalBinary }} {{ .UTC.GobEncode }}{{ end }}
{{ with (toDate "15:04:05" "01:30:29.5").Sub (toDate "15" "03") }}{{ . }} {{ .Abs }} {{ .Hours }} {{ .Minutes }} {{ .Seconds }} {{ .Milliseconds }} {{ .Microseconds }} {{ .Nanoseconds }} {{ .Round 1000000000 }} {{ .Truncate 60000000000 }} {{ .String }} {{ toJson . }} {{ durationRound . }}{{ end }}
{{ now.ISOWeek }}
{{ now.Zone }}
{{ now.In nil }}
{{ now.Add (int64 1) }}
# Durations
{{ range list "1h" "-1.5h" "+.5s" "1.s" "1h1h" "0" "-0" "1µs" "1μs" "1us1ns" "2562047h47m16.854775807s" "2562047h47m16.854775808s" "-2562047h47m16.854775808s" "0.33333333333333333333333h" "" "1" "1d" ".s" "1h " "--1h" }}{{ toDate "2006" "2000" | dateModify . }}|{{ end }}
{{ toDate "2006" "2000" | date_modify "1m" | must_date_modify "1s" | mustDateModify "1ms" }}
{{ now | mustDateModify "1d" }}
{{ range list "95" "+3600" "-1" "1.5" "" "9223372037" "99999999999999999999" 60 60.0 (int64 60) nil }}{{ duration . }} {{ end }}
{{ range list "1s" "1001ms" "60s" "61s" "1h" "24h" "25h" "720h" "721h" "8760h" "8761h" "-2h" "x" 5000000000 (int64 5000000000) }}{{ durationRound . }} {{ end }}
{{ now | dateModify "-1h" | durationRound }} {{ now | dateModify "2h" | durationRound }}
{{ ago now }} {{ ago "x" }} {{ now | dateModify "-90m" | ago }} {{ now | dateModify "90s" | ago }} {{ ago (toDate "" "") }}

# Helm's own duration functions
{{ range list "1h30m" " 90s\n" "2.5" "-0x10" "1e3" "1_0" "inf" "nan" "" "1d" 3 -1.5 nil true (list 1) }}{{ durationSeconds . }} {{ durationNanoseconds . }};{{ end }}
{{ $d := "200h1m2.003004005s" }}{{ durationWeeks $d }} {{ durationDays $d }} {{ durationHours $d }} {{ durationMinutes $d }} {{ durationMilliseconds $d }} {{ durationMicroseconds $d }}
{{ range list 9223372036 9223372037 -9223372036 -9223372037 9223372036.854775 9223372036.854776 -9223372036.854776 9223372036.854778 }}{{ durationNanoseconds . }};{{ end }}
{{ typeOf (durationSeconds 1) }} {{ typeOf (durationMilliseconds 1) }} {{ typeOf (durationRoundTo 1 1) }} {{ typeOf (mustToDuration 1) }}
{{ durationRoundTo "90s" "1m" }} {{ durationRoundTo -90 60 }} {{ durationRoundTo "90s" "x" }} {{ durationRoundTo "x" 1 }} {{ durationRoundTo 90 -1 }} {{ durationRoundTo "2562047h" "1000000h" }}
{{ durationTruncateTo "90s" "1m" }} {{ durationTruncateTo -90 60 }} {{ durationTruncateTo 90 0 }} {{ durationTruncateTo 90 nil }}
{{ $d := mustToDuration "1h" }}{{ $d }} {{ $d.Minutes }} {{ durationSeconds $d }} {{ toJson $d }} {{ toYaml $d }} {{ int $d }} {{ add $d 1 }} {{ duration $d }} {{ durationRound $d }} {{ quote $d }} {{ gt $d 1 }}
{{ durationSeconds (toDate "2006-01-02" "2020-03-01").Month }} {{ durationSeconds (index "a" 0) }} {{ durationSeconds (semver "1.18446744073709551615.0").Minor }}
{{ mustToDuration "" }}
{{ mustToDuration nil }}
{{ mustToDuration "1d" }}
{{ mustToDuration 1e10 }}
{{ $t := toDate "2006 -07" "2020 +01" }}{{ printf "%#v %#.12v %#70v %#v" $t $t $t.UTC (list $t.Local) }}
