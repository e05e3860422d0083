//! The stylesheet, the scripts and the icon, which are part of the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;

use crate::web::Problem;

const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/parts.css"),
    include_str!("../assets/values.css"),
    include_str!("../assets/plots.css"),
    include_str!("../assets/drift.css"),
);
const ASSETS: [(&str, &str, &str); 4] = [
    ("logbook.css", "text/css; charset=utf-8", STYLE),
    ("copy.js", "text/javascript; charset=utf-8", include_str!("../assets/copy.js")),
    ("local-time.js", "text/javascript; charset=utf-8", include_str!("../assets/local-time.js")),
    ("icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
];

/// The address changes with the content, so a browser may keep it for ever.
pub fn url(name: &str) -> String {
    static VERSION: LazyLock<blake3::Hash> =
        LazyLock::new(|| blake3::hash(ASSETS.map(|(_, _, content)| content).concat().as_bytes()));
    format!("/assets/{name}?v={}", &VERSION.to_hex()[..8])
}

pub async fn serve(Path(wanted): Path<String>) -> Result<impl IntoResponse, Problem> {
    let asset = ASSETS.into_iter().find(|(name, ..)| *name == wanted);
    let (_, kind, content) =
        asset.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "there is no such file"))?;
    Ok((
        [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")],
        content,
    ))
}
