//! The OpenAPI document, made from the questions' and the answers' own types.

use axum::http::Method;
use serde_json::json;
use utoipa::ToSchema;

use super::paging::{LARGEST_PAGE, USUAL_PAGE};
use super::{Endpoint, PREFIX};
use crate::values::{Tree, Value};
use crate::web::{Problem, pages};

#[derive(Default)]
pub struct Document {
    paths: Tree,
    schemas: Tree,
}

impl Document {
    /// Adds an operation, and gives the names of its question's fields.
    pub fn describe<E: Endpoint>(&mut self) -> Vec<String> {
        let question = self.schema::<E>();
        let fields = self.fields(&question);
        let names =
            fields.iter().filter_map(|field| Some(field["name"].as_str()?.to_owned())).collect();
        let mut operation = json!({
            "operationId": E::NAME,
            "summary": E::SUMMARY.trim(),
            "responses": {
                "200": {"description": "The answer", "content": as_json(self.schema::<E::Schema>())},
                "default": {"description": "Why there is no answer", "content": as_json(self.schema::<Problem>())},
            },
        });
        let mut parameters = Vec::new();
        if E::METHOD == Method::GET {
            parameters = fields;
        } else {
            operation["requestBody"] = json!({"required": true, "content": as_json(question)});
        }
        if E::IS_PAGED {
            let size = json!({"type": "integer", "minimum": 1, "maximum": LARGEST_PAGE, "default": USUAL_PAGE});
            let cursor = json!({"type": "string", "description": "The Next-Cursor header of the page before."});
            parameters.extend([
                parameter("page_size", &size, false),
                parameter("cursor", &cursor, false),
            ]);
            operation["responses"]["200"]["headers"] = json!({
                "Next-Cursor": {"description": "Absent on the last page.", "schema": {"type": "string"}},
                "Total-Count": {"description": "The items of all pages.", "schema": {"type": "integer"}},
            });
        }
        operation["parameters"] = parameters.into();
        self.paths.insert(
            format!("{PREFIX}/{}", E::NAME),
            json!({E::METHOD.as_str().to_lowercase(): operation}),
        );
        names
    }

    pub fn finish(self) -> Value {
        let pages: Vec<_> = pages::routes().into_iter().map(|(path, _)| path).collect();
        json!({
            "openapi": "3.1.0",
            "info": {"title": "helm-logbook", "version": env!("CARGO_PKG_VERSION")},
            "paths": self.paths,
            "x-pages": pages,
            "security": [{}, {"token": []}],
            "components": {
                "schemas": self.schemas,
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        })
    }

    /// `T`'s schema. Those that it refers to become components.
    fn schema<T: ToSchema>(&mut self) -> Value {
        let mut referred = Vec::new();
        T::schemas(&mut referred);
        self.schemas.extend(referred.into_iter().map(|(name, schema)| (name, json!(schema))));
        json!(T::schema())
    }

    /// An object's properties as query parameters, those of its flattened parts too.
    fn fields(&self, schema: &Value) -> Vec<Value> {
        if let Some((_, name)) =
            schema["$ref"].as_str().and_then(|reference| reference.rsplit_once('/'))
        {
            return self.fields(&self.schemas[name]);
        }
        let is_required = |name: &str| {
            schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
        };
        let flattened =
            schema["allOf"].as_array().into_iter().flatten().flat_map(|part| self.fields(part));
        let own = schema["properties"].as_object().into_iter().flatten();
        flattened
            .chain(own.map(|(name, schema)| parameter(name, schema, is_required(name))))
            .collect()
    }
}

fn parameter(name: &str, schema: &Value, is_required: bool) -> Value {
    json!({"name": name, "in": "query", "required": is_required, "schema": schema})
}

fn as_json(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}
