//! The keys of renders that are only checked or compared, which are public and never installed.
//!
//! Stored releases hold digests of them, so their primes are written down: no crate promises to find the same ones in
//! its next version.

use charthouse_model::Host;
use charthouse_value::Outcome;
use crypto_bigint::{BoxedUint, ConcatenatingMul, U256, U1024, U2048};
use der::Encode;
use der::asn1::Uint;
use pkcs1::RsaPrivateKey;

use super::generate::{self, Kind};
use super::pkcs1::integer;
use super::{pem, too_long};
use crate::library::random::Stream;

pub fn key(kind: Kind, host: &dyn Host) -> Outcome<Vec<u8>> {
    let rsa = |p, q| generate::rsa_of(p, q).expect("these primes make a key").to_pem();
    match kind {
        Kind::Rsa2048 => rsa(RSA_2048_P.into(), RSA_2048_Q.into()),
        Kind::Rsa4096 => rsa(RSA_4096_P.into(), RSA_4096_Q.into()),
        Kind::Dsa => generate::dsa_of(&DSA_P.into(), &DSA_Q.into(), &DSA_X.into()),
        Kind::Ecdsa | Kind::Ed25519 => generate::key(kind, [0; 32], host),
    }
}

/// A key that differs for each seed, on the same primes: by its public exponent, or by DSA's secret.
pub fn key_of_seed(kind: Kind, seed: [u8; 32], host: &dyn Host) -> Outcome<Vec<u8>> {
    let mut stream = Stream::new(seed);
    let (p, q): (BoxedUint, BoxedUint) = match kind {
        Kind::Rsa2048 => (RSA_2048_P.into(), RSA_2048_Q.into()),
        Kind::Rsa4096 => (RSA_4096_P.into(), RSA_4096_Q.into()),
        Kind::Dsa => {
            let secret = BoxedUint::from_be_slice_vartime(&stream.array::<31>());
            return generate::dsa_of(&DSA_P.into(), &DSA_Q.into(), &secret);
        }
        Kind::Ecdsa | Kind::Ed25519 => return generate::key(kind, seed, host),
    };
    loop {
        let exponent = u32::from_le_bytes(stream.array()) >> 1 | 1 << 30 | 1;
        if let Some(fields) = rsa_fields(&p, &q, exponent) {
            return Ok(pem::encode("RSA PRIVATE KEY", fields.to_der().map_err(too_long)?));
        }
    }
}

/// The `rsa` crate keeps the primes secret and checks its result, which is slow and needless here.
fn rsa_fields(p: &BoxedUint, q: &BoxedUint, exponent: u32) -> Option<RsaPrivateKey<Uint>> {
    let [below_p, below_q] = [p, q].map(|prime| prime.wrapping_sub(BoxedUint::one()));
    let inverse = |modulus: &BoxedUint| small_inverse(exponent, modulus).map(|number| integer(&number));
    Some(RsaPrivateKey {
        private_exponent: inverse(&below_p.concatenating_mul(&below_q))?,
        exponent1: inverse(&below_p)?,
        exponent2: inverse(&below_q)?,
        modulus: integer(&p.concatenating_mul(q)),
        public_exponent: integer(&exponent.into()),
        prime1: integer(p),
        prime2: integer(q),
        coefficient: integer(&q.invert_odd_mod_vartime(&p.to_odd().into_option()?).into_option()?),
        other_prime_infos: None,
    })
}

/// The inverse of a small, odd number is `(1 + k * modulus) / number`, for the `k` that leaves no remainder.
fn small_inverse(number: u32, modulus: &BoxedUint) -> Option<BoxedUint> {
    let number = BoxedUint::from(number).to_odd().into_option()?;
    let inverse = modulus.rem_vartime(number.as_nz_ref()).invert_odd_mod_vartime(&number).into_option()?;
    let multiple = modulus.concatenating_mul(&number.wrapping_sub(&inverse)).wrapping_add(BoxedUint::one());
    Some(multiple.wrapping_div_vartime(number.as_nz_ref()))
}

const RSA_2048_P: U1024 = U1024::from_be_hex(
    "fdd219b8a08ded1aa836efcc8b770dc7da41597c5157488d7724e03fb8d84a376a43b8f41518a11cc387b669b2ee65869f07e7be\
     5551387a98ba977c732d080dcb0f29a048e3656912c6533e32ee7aed29b721769ce64e43d57133b074d839d531ed1f28510afb45\
     ace10a1f4b794d6f2d09a0e663266ce1ae7ed1081968a2c7",
);
const RSA_2048_Q: U1024 = U1024::from_be_hex(
    "df9da41817b88d68e5e67195c5c1ee3095e821f22524b20be41ceb590412e41dc648843fa9bfec7a3dcf61ab0541573316d3fa81\
     51629303fe9741562ed065db4ebc0050ef558364ae81124a28f5c01313232fbc496dfd8a2568657b686d7214382a1a00903017dd\
     a969878442ba5afff6613f553cbb233ce46d9aee93a7879b",
);
const RSA_4096_P: U2048 = U2048::from_be_hex(
    "fdd219b8a08ded1aa836efcc8b770dc7da41597c5157488d7724e03fb8d84a376a43b8f41518a11cc387b669b2ee65869f07e7be\
     5551387a98ba977c732d080dcb0f29a048e3656912c6533e32ee7aed29b721769ce64e43d57133b074d839d531ed1f28510afb45\
     ace10a1f4b794d6f2d09a0e663266ce1ae7ed1081968a0758e718e997bd362c6b0c34634a9a0b35d012737681f7b5d0f281e3afd\
     e458bc1e73d2d313c9cf94c05ff3716240a248f21320a058d7b3566bd520daaa3ed2bf0ac5b8b120fb852773c3639734b45c91a4\
     2dd4cb83f8840d2eedb158131062ac3f1f2cf8ff6dcd1856e86a1e6c3167167ee5a688742b47c5adfb59d4df76fd3abb",
);
const RSA_4096_Q: U2048 = U2048::from_be_hex(
    "ffc298bc2f0f81feb4f0d3ebad7e850a8bcb52ca467e649de2db913bfda001294c49dc369f7d14cc25c5fa65d4d5af6a436d22bd\
     2839be23dd3c57825033fecdce2ded6c511dbeaf4df2b4cbb7af8215bb48a550f57d02750e599298f512b1ec1829722fc10a5acf\
     9537e392a728455905d3ab4837dece4b63fdfd5dd07a2b76a8c82566df1a2167dae5e125b6aa0e76b9d99ca84664f50eeea54e44\
     9f0e587039137f57543d89205483141c933166b61990a706aca07f467d22bc34c6552f5bba91cb1fc21db51d03dfff6523a5e1b4\
     285d54c47660eda1b290e4087b30651b542305a714e98a8233577d2afb383e402f6b9fd214b194c738886bd2289cc867",
);
const DSA_P: U2048 = U2048::from_be_hex(
    "f5e9e82912b18cadf0b34327b2e0427ecf66b7ceb7c0918dc47bdff12a062adf07133009ce7a5e5c917e0168306109b7cb49653a\
     6d2caef005de783a9a9bfe05381ed1348d94ec65886f9c0b619c52c5533800b16c836172b95182dbc5eec042b89e22f11a085b73\
     9a3611cd8d836018c4fff0b86c02ed662d2d2522647a1f09a7b2f9eea56e7e20b1f06ccdd9cec37e3b2d20812df369978636c226\
     46603675804104745d2997e28df5d8242aad19c8120ca4142fb6019fccecf9fadb04ade03b341e3fc77201b3dc957a8097ab2f61\
     5aff142ab753811d5f32e75bc88265376c226128289336af3f81a961f83d6d9218bdfa7ead8387f4108ee9b12f4d82c3",
);
const DSA_Q: U256 = U256::from_be_hex("fdd219b8a08ded1aa836efcc8b770dc7da41597c5157488d7724e03fb8d8508f");
const DSA_X: U256 = U256::from_be_hex("936fbe6f749fd37ce927663f439498c98c5104d69ae9cd8b04444a471f953908");
