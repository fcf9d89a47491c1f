//! Renders that are only compared, in which each random value is a stand-in.

use charthouse_chart::{Drawn, Output};
use charthouse_model::{Object, Result};
use charthouse_net::blocking;

use super::{Renderer, objects_of};

impl Renderer {
    /// With the clock at `time`. It stands at a fixed one if that is not a time.
    pub(super) fn at(&self, time: &str) -> Self {
        let mut renderer = self.clone();
        renderer.request.now = time.parse::<jiff::Timestamp>().is_ok().then(|| time.to_owned());
        renderer
    }

    pub(super) async fn stand_ins(&self) -> Result<Vec<Object>> {
        let Self { chart, request, basis, host, stand_ins, .. } = self.clone();
        let output = blocking(move || stand_ins.render((*chart).as_ref(), &request, &basis, &host)).await?;
        self.finish(output).await
    }

    pub(super) async fn tracked_stand_ins(&self) -> Result<(Vec<Object>, Drawn)> {
        let Self { chart, request, basis, host, stand_ins, .. } = self.clone();
        let (output, drawn) = blocking(move || stand_ins.track((*chart).as_ref(), &request, &basis, &host)).await?;
        Ok((self.finish(output).await?, drawn))
    }

    async fn finish(&self, output: Output) -> Result<Vec<Object>> {
        objects_of(&self.post_render(output).await?, self.request.limits).await
    }
}
