# Only what does not depend on chance. tests/test_crypto.py checks the rest.
{{ range list "maximum" "long" "medium" "short" "basic" "pin" "other" }}{{ derivePassword 1 . "pass" "me" "a.test" }} {{ end }}
{{ derivePassword 4294967295 "long" "" "" "" }}
{{ derivePassword (int 1) "long" "a" "b" "c" }}
{{ bcrypt "x" | trunc 7 }} {{ bcrypt "" | len }} {{ bcrypt (repeat 73 "x") }}
{{ htpasswd "a:b" "x" }} {{ htpasswd "me" (repeat 73 "x") }}
{{ genPrivateKey "RSA" }}
{{ encryptAES "k" "" }}|{{ decryptAES "k" "" }}|{{ encryptAES "k" "x" | len }}|{{ encryptAES "k" (repeat 16 "x") | len }}
{{ encryptAES (repeat 40 "k") "text" | decryptAES (repeat 32 "k") }}
{{ encryptAES "" (repeat 100 "é") | wrapWith 10 "\n" | decryptAES "\x00" }}
{{ decryptAES "k" "!" }}
{{ decryptAES "k" "AAAA" }}
{{ decryptAES "k" (repeat 16 "x" | b64enc) }}
{{ decryptAES "k" (repeat 33 "x" | b64enc) }}
{{ decryptAES "k" (repeat 320 "x" | b64enc) | b64enc }}
{{ $c := genCA "x" 1 }}{{ typeOf $c }} {{ kindOf $c }} {{ empty $c }} {{ toJson $c | fromJson | keys | sortAlpha }} {{ eq $c.Key $c.Key }}
{{ $c := genCA "x" 1 }}{{ $d := buildCustomCert (b64enc $c.Cert) (b64enc $c.Key) }}{{ eq $c $d }} {{ eq (print $c) (printf "{%s %s}" $c.Cert $c.Key) }}
{{ (genCA "x" 1).Other }}
# The arguments are checked even if the certificate is never read.
{{ $_ := genCA "\xff" 1 }}
{{ $_ := genSelfSignedCert "x" (list "1.2.3") nil 1 }}
{{ $_ := genSelfSignedCert "x" (list "01.2.3.4") nil 1 }}
{{ $_ := genSelfSignedCert "x" (list "fe80::1%eth0") nil 1 }}
{{ $_ := genSelfSignedCert "x" (list 1) nil 1 }}
{{ $_ := genSelfSignedCert "x" nil (list nil) 1 }}
{{ $_ := genSelfSignedCert "x" nil (list "é") 1 }}
{{ $_ := genSelfSignedCert "x" nil (splitList "," "a,b") 1 }}
{{ $_ := genSelfSignedCert "é" (list "1:2:3:4:5:6:1.2.3.4" "1:2:3:4:5:6:7::") (list "" "a b") 0 }}ok
{{ $_ := genSignedCert "x" nil nil 1 (dict "Cert" "" "Key" "") }}
{{ $_ := genCAWithKey "x" 1 "" }}
{{ $_ := genCAWithKey "x" 1 (genCA "x" 1).Cert }}
{{ $_ := genCAWithKey "x" 1 "-----BEGIN DSA PRIVATE KEY-----\nMBICAQACARcCAQsCAQQCAQICAQY=\n-----END DSA PRIVATE KEY-----" }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (print "note\n" (replace "\n" " \r\n" $k) "more")).Key }}
{{ $_ := genCAWithKey "x" 1 (genPrivateKey "ecdsa" | indent 1) }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (replace "\n" "\n\n" $k)).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (replace "KEY-----\nM" "KEY-----\nComment: a\n\nM" $k)).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (replace "\n" " " $k)).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (print "-----BEGIN A-----\n!\n-----END A-----\n" $k)).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (print "-----BEGIN A-----\nAAAA\n" $k)).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (print "x " $k)).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (print (trim $k) "x")).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ eq $k (genCAWithKey "x" 1 (replace "END EC" "END" $k)).Key }}
{{ $k := genPrivateKey "ecdsa" }}{{ $_ := buildCustomCert (b64enc (genCAWithKey "x" -30000 $k).Cert) (b64enc $k) }}ok
{{ $_ := genCAWithKey "x" 1 (genPrivateKey "ecdsa" | replace "EC " "RSA ") }}
{{ $_ := buildCustomCert "" "" }}
{{ $c := genCA "x" 1 }}{{ $_ := buildCustomCert (b64enc $c.Key) (b64enc $c.Key) }}
{{ $c := genCA "x" 1 }}{{ $_ := buildCustomCert $c.Cert $c.Key }}
# A key that is not the certificate's is noticed only when it signs.
{{ $_ := buildCustomCert (genCA "x" 1 | toJson | fromJson | dig "Cert" "" | b64enc) (genPrivateKey "ed25519" | b64enc) }}ok
{{ $_ := buildCustomCert (b64enc (genCA "x" 1).Cert) (genPrivateKey "ed25519" | b64enc) | genSignedCert "y" nil nil 1 }}
{{ (genSelfSignedCert "x" nil nil 1 | genSignedCert "y" nil nil 1 | genSignedCert "z" nil nil 1).Cert | trunc 27 }}
