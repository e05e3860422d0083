//! Work for the CPU, away from the threads that serve requests.

use std::num::NonZero;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// Each may hold a record of the largest size, and the one connection to SQLite cannot keep more of
/// them busy.
const MOST_CORES: usize = 4;

pub static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_CORES));

/// A panic in `work` goes on in the caller.
pub async fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    join(tokio::task::spawn_blocking(work)).await
}

/// The same for work that can wait its turn. It keeps to a thread for each core, since every thread
/// that masks values builds a megabyte of caches.
pub async fn run_in_bulk<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
        let runtime = Builder::new_current_thread().max_blocking_threads(*CORES).build();
        runtime.expect("a runtime without drivers opens nothing")
    });
    join(THREADS.spawn_blocking(work)).await
}

async fn join<T>(work: JoinHandle<T>) -> T {
    match work.await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
