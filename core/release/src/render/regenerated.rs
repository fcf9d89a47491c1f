//! Gathers what shows the values of a new render to be only regenerated.

use charthouse_check::randomness::{Account, Evidence, kept_objects, may_forget, restore_forgotten, settle};
use charthouse_model::{ErrorCode, Object, Result};
use charthouse_net::blocking;

use super::Renderer;
use super::account::Recorded;
use super::subcharts::has_same_subcharts;
use crate::store::{Record, Table};

/// A stored revision and a new render.
#[derive(Clone, Copy)]
pub(crate) struct StoredAndNew<'s> {
    pub record: &'s Record,
    pub stored: &'s [Object],
    pub new: &'s [Object],
    /// The user's values in the new render.
    pub new_values: &'s Table,
    /// Whether it has the chart and the values of the stored revision.
    pub has_same_inputs: bool,
}

impl Renderer {
    /// The new objects, which this renderer has made, with the stored value wherever one is only regenerated.
    pub async fn settle(&self, sides: StoredAndNew<'_>) -> Result<Vec<Object>> {
        let StoredAndNew { record, stored, new, .. } = sides;
        let recorded = Recorded::of(record);
        let renderer = self.at(recorded.as_ref().map_or(&record.info.last_deployed, |recorded| &recorded.time));
        let stand_ins =
            if self.host.has_varied() { unless_failed(renderer.stand_ins().await)? } else { Some(new.to_vec()) };
        let stand_ins = stand_ins.unwrap_or_default();
        let mut kept = kept_objects(stored, new, &stand_ins);
        kept.retain(|object| self.host.was_asked_for(object, &record.namespace));
        if kept.is_empty() && !self.host.has_varied() {
            return Ok(new.to_vec());
        }

        let mut at_first = renderer.clone();
        at_first.host.hide(&kept, &record.namespace);
        let account = match recorded {
            Some(recorded) => recorded.account,
            None => {
                let mut account = renderer.infer(Account::default(), sides).await?;
                if !kept.is_empty() {
                    account = at_first.infer(account, sides).await?;
                }
                account
            }
        };
        let mut first_stand_ins = None;
        if !kept.is_empty() && !account.is_empty() {
            first_stand_ins = unless_failed(at_first.stand_ins().await)?;
            // Many charts refuse an upgrade that finds no password.
            if first_stand_ins.is_none() && at_first.request.is_upgrade {
                at_first.request.is_upgrade = false;
                first_stand_ins = unless_failed(at_first.stand_ins().await)?;
            }
        }
        let old = stored.to_vec();
        let fresh = new.to_vec();
        let first_stand_ins = first_stand_ins.unwrap_or_default();
        let (mut settled, stand_ins) = blocking(move || {
            let evidence = Evidence { account: &account, stand_ins: &stand_ins, first_stand_ins: &first_stand_ins };
            Ok((settle(&old, &fresh, evidence), stand_ins))
        })
        .await?;
        if !sides.has_same_inputs && may_forget(&settled, new) {
            restore_forgotten(&mut settled, new, &stand_ins, &renderer.unchanged_upgrade(sides).await?);
        }
        Ok(settled)
    }

    /// The stand-in render of an upgrade with the record's own chart and values.
    async fn unchanged_upgrade(&self, sides: StoredAndNew<'_>) -> Result<Vec<Object>> {
        let Some(mut renderer) = unless_failed(self.of_record(sides.record, sides.new_values).await)? else {
            return Ok(Vec::new());
        };
        renderer.request.is_upgrade = true;
        Ok(unless_failed(renderer.stand_ins().await)?.unwrap_or_default())
    }

    /// Adds to `account` what the record's own chart and values show to be random.
    async fn infer(&self, mut account: Account, sides: StoredAndNew<'_>) -> Result<Account> {
        let Some(renderer) = unless_failed(self.of_record(sides.record, sides.new_values).await)? else {
            return Ok(account);
        };
        let Some((stand_ins, mut drawn)) = unless_failed(renderer.tracked_stand_ins().await)? else {
            return Ok(account);
        };
        // That render took its subcharts and lookups from today, so under a checksum it may hide a change to them.
        let StoredAndNew { record, has_same_inputs, .. } = sides;
        let is_as_stored = (has_same_inputs || has_same_subcharts((*self.chart).as_ref(), record.chart.as_deref())?)
            && renderer.host.was_asked_only_for(sides.stored, &record.namespace);
        if !is_as_stored {
            drawn.forget_opaque();
        }
        let stored = sides.stored.to_vec();
        let limits = self.request.limits;
        blocking(move || {
            account.infer(&stored, &stand_ins, &drawn, limits);
            Ok(account)
        })
        .await
    }
}

/// None for a render that fails, whose differences then count as changes. A failure of the cluster stays an error, or
/// ensure would upgrade whenever the server is down.
fn unless_failed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.retryable || matches!(error.code, ErrorCode::Cancelled | ErrorCode::Timeout) => Err(error),
        result => Ok(result.ok()),
    }
}
