//! Keeps every Helm revision and pages when an upgrade loses values by accident.

mod values;
