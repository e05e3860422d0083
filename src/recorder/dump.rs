//! Recording a dump.

use std::io::Read;
use std::sync::Arc;

use super::RecordError;
use super::intake::Intake;
use crate::blocking;
use crate::cluster::read_dump;

/// Hands each of Helm's objects in `dump` to the intake of its scope, if there is one.
pub async fn read(
    dump: impl Read + Send + 'static,
    intakes: Vec<Arc<Intake>>,
) -> Result<(), RecordError> {
    let (runtime, all) = (tokio::runtime::Handle::current(), intakes.clone());
    let read = move || {
        read_dump(dump, &mut |object| {
            let holds = |intake: &&Arc<Intake>| {
                object.driver().is_some_and(|driver| {
                    intake.scope.holds(&intake.scope.cluster, driver, &object.metadata.namespace)
                })
            };
            all.iter().find(holds).is_none_or(|intake| {
                runtime.block_on(intake.listed(object));
                !intake.run.stop.is_cancelled()
            })
        })
    };
    blocking::run(read).await?;
    for intake in intakes {
        intake.end_list(None).await;
    }
    Ok(())
}
