//! Reads a keyring: bare packets, armoured blocks, or GnuPG's keybox.

use std::io::Read;

use charthouse_model::{Result, wide_encoding};
use pgp::armor::Dearmor;
use pgp::errors::Error as PgpError;
use pgp::packet::{Packet, PacketParser};

use super::holder::Holder;
use crate::invalid;

const ARMOUR_START: &str = "-----BEGIN PGP ";

pub fn read(data: &[u8]) -> Result<Vec<Holder>> {
    let holders = if data.get(8..12) == Some(b"KBXf") {
        unbox(data).and_then(|packets| holders(&packets))
    } else if let Some(encoding) = wide_encoding(data) {
        return Err(invalid(format!("the keyring is saved as {encoding}: write it with gpg's `--output`, not `>`")));
    } else if let Some(text) = str::from_utf8(data).ok().filter(|text| text.contains(ARMOUR_START)) {
        unarmour(text).and_then(|packets| holders(&packets))
    } else {
        holders(data)
    };
    holders.filter(|holders| !holders.is_empty()).ok_or_else(|| {
        invalid(
            "the keyring holds no OpenPGP keys, or is damaged: make one with `gpg --export`, or \
             `gpg --export-secret-keys` to sign",
        )
    })
}

/// `pgp`'s own reader of keys stops at the trust packets of a `pubring.gpg`, and at a key that it does not support.
fn holders(packets: &[u8]) -> Option<Vec<Holder>> {
    let mut holders = Vec::new();
    for packet in PacketParser::new(packets) {
        match packet {
            Ok(Packet::PublicKey(key)) => holders.push(Holder::new(key, None)),
            Ok(Packet::SecretKey(key)) => holders.push(Holder::new(key.public_key().clone(), Some(key))),
            Ok(packet) => {
                if let Some(holder) = holders.last_mut() {
                    holder.add(packet);
                }
            }
            // What follows an unreadable key goes to the holder before it, who has not signed it.
            Err(PgpError::InvalidPacketContent { .. } | PgpError::PacketTooLarge { .. }) => {}
            // The part that is missing could be a revocation.
            Err(_) => return None,
        }
    }
    Some(holders)
}

/// The packets of every block, since people join exports with `cat`. The text may be indented, as in a YAML file.
fn unarmour(text: &str) -> Option<Vec<u8>> {
    let text: String = text.lines().flat_map(|line| [line.trim(), "\n"]).collect();
    let mut packets = Vec::new();
    for block in text.split(ARMOUR_START).skip(1) {
        Dearmor::new(format!("{ARMOUR_START}{block}").as_bytes()).read_to_end(&mut packets).ok()?;
    }
    Some(packets)
}

/// The packets in a keybox, which is a row of blobs. Each starts with its length, its type, a version and 16 flags. In
/// one of OpenPGP, the offset and the length of its packets follow.
fn unbox(mut data: &[u8]) -> Option<Vec<u8>> {
    const OPENPGP: u8 = 2;
    // GnuPG does not count such a key as part of the keyring.
    const EPHEMERAL: u8 = 2;
    let number = |bytes: &[u8], at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let mut packets = Vec::new();
    while !data.is_empty() {
        let blob = data.split_off(..number(data, 0)?)?;
        if *blob.get(4)? == OPENPGP && blob.get(7)? & EPHEMERAL == 0 {
            packets.extend(blob.get(number(blob, 8)?..)?.get(..number(blob, 12)?)?);
        }
    }
    Some(packets)
}
