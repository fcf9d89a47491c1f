//! What a record says of its revision's randomness.

use charthouse_check::randomness::Account;
use charthouse_model::Result;
use charthouse_net::blocking;

use super::{Fingerprint, Renderer, objects_in};
use crate::store::{Record, check_size};

/// Change it whenever stand-ins change: an account of another format counts as none.
const FORMAT: &str = "v1";

pub(crate) struct Recorded {
    /// Where the clock stood in the stand-in render.
    pub time: String,
    pub account: Account,
}

impl Recorded {
    /// None if the record does not say: Helm drops the field, and a record that is too full has no room for it.
    pub fn of(record: &Record) -> Option<Self> {
        if Fingerprint::of(record).is_some_and(|fingerprint| fingerprint.is_constant) {
            return Some(Self { time: record.info.last_deployed.clone(), account: Account::default() });
        }
        let mut words = record.randomness.split(' ');
        words.next().filter(|&format| format == FORMAT)?;
        Some(Self { time: words.next()?.to_owned(), account: Account::decode(words.next()?)? })
    }
}

impl Renderer {
    /// Adds the account to a record that holds this renderer's render. It can be inferred later, less exactly, so no
    /// operation fails for want of it.
    pub async fn add_account(&self, mut record: Record) -> Result<Record> {
        if !self.host.has_varied() {
            return Ok(record);
        }
        let Ok(stand_ins) = self.at(&record.info.last_deployed).stand_ins().await else { return Ok(record) };
        let Ok(objects) = objects_in(&record, self.request.limits).await else { return Ok(record) };
        let chart = self.chart.clone();
        blocking(move || {
            let account = Account::of(&objects, &stand_ins);
            record.randomness = format!("{FORMAT} {} {}", record.info.last_deployed, account.encode());
            if check_size(&record, (*chart).as_ref()).is_err() {
                record.randomness.clear();
            }
            Ok(record)
        })
        .await
    }
}
