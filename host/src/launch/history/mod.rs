//! What each loop has been through, and what the report says of it.

pub mod budget;
pub mod functions;
pub mod pace;
pub mod reason;
pub mod site;
pub mod summary;
pub mod tiers;
