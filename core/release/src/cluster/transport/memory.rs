//! kube's client, on a cluster in memory.

use bytes::Bytes;
use charthouse_memory::{Answer, Server};
use futures_util::stream::{self, BoxStream, StreamExt};
use http::{Request, Response};
use http_body_util::StreamBody;
use hyper::body::Frame;
use kube::client::Body;

type Frames = StreamBody<BoxStream<'static, kube::Result<Frame<Bytes>>>>;

pub(super) fn client(server: &Server) -> kube::Client {
    let own = server.clone();
    kube::Client::new(tower::service_fn(move |request| send(own.clone(), request)), server.namespace())
}

async fn send(server: Server, request: Request<Body>) -> kube::Result<Response<Frames>> {
    let (head, body) = request.into_parts();
    let response = server.answer(&Request::from_parts(head, &*body.collect_bytes().await?));
    Ok(response.map(|answer| {
        let parts = match answer {
            Answer::Whole(body) => stream::iter([body]).boxed(),
            Answer::Events(mut events) => stream::poll_fn(move |context| events.poll_recv(context)).boxed(),
        };
        StreamBody::new(parts.map(|part| Ok(Frame::data(part.into()))).boxed())
    }))
}
