# Integers
{{ printf "%d|%5d|%-5d|%05d|%+d|% d|%+05d|%.3d|%8.3d|%08.3d|%-05d|" 42 42 42 -42 42 42 42 7 -7 7 7 }}
{{ printf "%b|%o|%O|%x|%X|%#b|%#o|%#O|%#x|%#X|%#08x|%x" 5 8 8 255 255 5 8 8 255 255 255 -255 }}
{{ printf "[%.0d][%3.0d][%#o][%#.3o][%#x]" 0 0 0 8 0 }}
{{ printf "%d %x %b" -9223372036854775808 -9223372036854775808 9223372036854775807 }}
{{ printf "%c|%3c|%c|%c|%q|%+q|%q|%q|%q" 65 233 -1 55296 233 233 10 39 34 }}
{{ printf "%U|%#U|%.6U|%#U|%12U|%U" 233 128512 65 7 65 -1 }}
{{ printf "%v %#v %T %c" (index "é" 0) (index "é" 0) (index "é" 0) (index "é" 0) }}
# Floats
{{ printf "%v %v %v %v %v %v %v" 100000.0 1000000.0 12345678.0 0.0001 0.00001 1e21 5e-324 }}
{{ printf "%#v %#v %+v % v %8v|%-8v|%08v" 1.0 1e6 1.5 1.5 1.5 1.5 -1.5 }}
{{ printf "%f %.0f %.0f %.0f %.2f %F %10.3f %+.1f" 1.5 0.5 1.5 2.5 2.675 1e21 3.14159 0.05 }}
{{ printf "%e %.0e %E %.2e %g %G %.3g %.0g %.10g" 1234.5 15.0 1e-7 0.0 1e-5 1e-10 1234.5 25.0 100.0 }}
{{ printf "%#g %#.0f %#.0e %#g %#.3g %#x" 1.0 1.0 1.0 0.0 100.0 1.5 }}
{{ printf "%b %x %X %.1x %.0x %.20x %x %x" 1.5 1.5 0.1 1.03125 1.5 0.1 0.0 5e-324 }}
{{ printf "%v|%6f|%06f|%+f|% f|%-6v|" (float64 "nan") (float64 "inf") (float64 "-inf") (float64 "nan") (float64 "inf") (float64 "-0") }}
{{ printf "%v %v" 2.98023223876953125e-08 1125899906842624.25 }}
{{ printf "%.1200f" 5e-324 | sha1sum }} {{ printf "%.70000e" 0.1 | sha1sum }}
{{ printf "%v %.1f %8.2e %d" 1+2i 1.25-2i 3i 1i }}
# Strings
{{ printf "%5s|%-5s|%05s|%.1s|%3.1s|%.0s|" "é" "é" "é" "éa" "\xffa" "a" }}
{{ printf "%q %+q %#q %#q %#+q %.2q %8q" "é\n\"\\" "é😀" "a\tb" "a`b" "é" "abc" "a" }}
{{ printf "%q" "\a\b\f\v\x00\x7f\xff\xe2\x82\u00a0\u00ad\u2028\ufeff\ufffd\U000e0001" }}
# U+1FAE8 came with Unicode 15.0, and U+2FFC after it.
{{ printf "%q" "\U0001fae8\u2ffc" }}
{{ printf "%x|%X|% x|%#x|%# X|%.1x|%6x|%4x|" "é" "é" "abc" "abc" "ab" "abc" "a" "" }}
# Lists, maps and nil
{{ printf "%v %s %d %q %5v %03d" (list 1 "a" nil) (list 1 "a" nil) (list 1 "a") (list "a" 65) (list 1 "a") (until 2) }}
{{ printf "%v %q %d %+v" (dict "b" 1 "a" (list)) (dict "a" "b") (dict "a" 1) (dict "a" nil) }}
{{ printf "%#v %#v %#v %#v" (list 1 "a" nil 1.0) (dict "a" (dict)) (splitList "," "a,b") (split "," "a") }}
{{ printf "%#v %v %#v %v" (fromJson "null") (fromJson "null") (fromJsonArray "null") (fromJsonArray "null") }}
{{ printf "%v|%s|%d|%T|%#v|%7v|%.2T" nil nil nil nil nil nil 1.5 }}
{{ printf "%t %6t %d %s %t" true false true false "a" }}
# Structs and named integers
{{ $v := semver "1.2.3-a" }}{{ printf "%v %s %q %x %10v %d %T" $v $v $v $v $v $v $v }}
{{ printf "%#v" (semver "1.2.3-a") }}
{{ $t := toDate "2006-01-02" "2020-03-04" }}{{ printf "%v|%.4s|%q|%T|%v" $t $t $t $t (list $t) }}
{{ $t := toDate "2006-01-02" "2020-03-04" }}{{ printf "%v %d %02d %s %#v %f %q" $t.Month $t.Month $t.Month $t.Weekday $t.Weekday $t.Month $t.Month }}
{{ $t := toDate "2006-01-02" "2020-03-04" }}{{ range list "0s" "1ns" "-1.5us" "2ms" "59.5s" "60s" "26h0.001s" }}{{ $d := (dateModify . $t).Sub $t }}{{ printf "%v=%d " $d $d }}{{ end }}
{{ $k := .Capabilities.KubeVersion }}{{ printf "%v %+v %#v %s %d" $k $k $k $k $k }}
# Operands and complaints
{{ printf "%[2]s %[1]s %s" "a" "b" }} {{ printf "%[1]s" "a" "b" }} {{ printf "%[3]*.[2]*[1]f" 1.5 2 8 }}
{{ printf "%*d|%-*d|%*d|%.*f|%0*d" 4 1 4 1 -4 1 1 1.25 -3 1 }}
{{ printf "%*d|%.*d|%.*d|%*d" "a" 1 1.0 1 -1 1 2000000 1 }}
{{ printf "%s %d" "a" }} {{ printf "%s" "a" 1 nil (list 2) }} {{ printf "a%" }} {{ printf "%-" 1 }} {{ printf "%." 1 }}
{{ printf "%[0]d %[3]d %[x]d %[1]2d %[1].2d %[]d %[1" 1 2 }}
{{ printf "%z %é %w %w %p %!" 1 "a" 1 (list 1) "a" 2 }} {{ printf "%%|%5%|%\xff" 1 }}
{{ printf "%99999999999d|%d" 1 2 }}
{{ printf "%5d|%-8s|%.1d" "a" 1.5 "abc" }}
