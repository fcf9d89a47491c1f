{{ add }} {{ add 1 "2" 3.9 nil true }} {{ add1 9223372036854775807 }} {{ sub -9223372036854775808 1 }} {{ mul 4294967296 4294967296 }}
{{ div -7 2 }} {{ mod -7 2 }} {{ div -9223372036854775808 -1 }} {{ mod -9223372036854775808 -1 }}
{{ div 1 0.5 }}
{{ mod 1 nil }}
{{ max 1 "3" 2.9 }} {{ min 1 nil }} {{ biggest -1 }} {{ maxf 1 "2.5" }} {{ minf 1 -0.5 }}
{{ maxf "nan" 1 }} {{ maxf "nan" "inf" }} {{ minf "nan" "-inf" }} {{ maxf "-0" 0 }} {{ minf 0 "-0" }} {{ minf "nan" 1 | toToml }}
{{ addf }} {{ addf 0.1 0.2 }} {{ add1f "0.1" }} {{ subf 0.3 0.1 0.2 }} {{ subf 1 1.0000000000000002 }} {{ addf 1e300 1e-300 -1e300 }}
{{ mulf 1.1 1.1 }} {{ mulf -1 0 }} {{ mulf 1e200 1e200 }} {{ mulf 1e200 1e200 1e-300 }} {{ mulf 1e-200 -1e-200 }}
{{ divf 1 3 }} {{ divf -2 3 }} {{ divf 1e-16 2 }} {{ divf -1e-16 2 }} {{ divf 1e-17 1 }} {{ divf 1 3 1e-10 }} {{ divf 1e30 7 }} {{ divf 0 5 }}
{{ divf 1 0 }}
{{ addf "inf" }}
{{ mulf 1 "nan" }}
{{ ceil -0.5 }} {{ floor "1.5" }} {{ ceil nil }} {{ floor 1e21 }}
{{ round 2.5 0 }} {{ round -2.4 0 }} {{ round 1.005 2 }} {{ round 1250 -2 }} {{ round 1.26 1 0.7 }} {{ round 2 0 0.0 }}
{{ round 1e-30 33 }} {{ round 1.5e30 -29 }} {{ round 1 309 }} {{ round 1 -320 }} {{ round 1 -400 }}
{{ until 0 }} {{ until -3 }} {{ until 0 | toJson }} {{ untilStep 0 7 3 }} {{ untilStep 7 0 -3 }} {{ untilStep 0 5 0 }} {{ untilStep 0 5 -1 }} {{ untilStep 5 0 1 }}
{{ seq }}|{{ seq 3 }}|{{ seq -1 }}|{{ seq 3 1 }}|{{ seq 0 2 5 }}|{{ seq 5 -2 0 }}|{{ seq 5 1 0 }}|{{ seq 0 -1 5 }}|{{ seq 1 0 1 }}|{{ seq 1 2 3 4 }}
