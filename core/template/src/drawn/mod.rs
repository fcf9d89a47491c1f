//! Which bytes of a render came from entropy or the clock, and what else could stand in their place.
//!
//! A random value is known again by its text, so it is followed through dicts, `toYaml`, `include` and `tpl` alike.

mod fit;
mod tracker;

pub use self::tracker::Tracker;

/// The random texts of one render, and those that functions made of them.
#[derive(Default)]
pub struct Drawn {
    pieces: Vec<Piece>,
}

impl Drawn {
    /// Forgets the pieces in which fixed text can change unseen, such as a checksum over a password and a setting.
    pub fn forget_opaque(&mut self) {
        self.pieces.retain(|piece| piece.is_pure || !matches!(piece.shape, Shape::Free | Shape::Integer));
    }
}

struct Piece {
    text: Vec<u8>,
    shape: Shape,
    /// Whether no text but that of entropy or the clock went into it.
    is_pure: bool,
}

/// What another render of the same inputs has in the place of a piece.
enum Shape {
    /// Any text of the same length.
    SameLength,
    Integer,
    /// Any text, with line breaks only if the piece has one.
    Free,
    /// The base64 of a text that fits this one.
    Base64(Vec<u8>),
    /// A bcrypt hash of this password.
    Bcrypt(Vec<u8>),
    /// The body of a key, or of a certificate for the same names. The piece is the first line alone, which indenting
    /// and quoting leave as it is.
    PemBody,
}
