//! What each loop has been through, and what the report says of it.

pub mod budget;
pub mod corrections;
pub mod functions;
pub mod hints;
pub mod pace;
pub mod precedent;
pub mod profiles;
pub mod reason;
pub mod routine;
pub mod schedule;
pub mod site;
pub mod spine_time;
pub mod summary;
pub mod tiers;
