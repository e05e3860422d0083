/// glibc keeps what each thread has freed for that thread alone, which doubles the heap of a first
/// sync.
#[cfg(target_os = "linux")]
mod allocator {
    #[global_allocator]
    static JEMALLOC: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

    /// Threads share one arena however many cores the node has, and keep only a few small blocks.
    /// Large blocks get no extra page, and freed pages soon go back to the system.
    // SAFETY: jemalloc declares this symbol weakly, as a pointer to a C string, for a program to
    // define.
    #[expect(unsafe_code, reason = "jemalloc takes these settings only before `main`")]
    #[unsafe(export_name = "malloc_conf")]
    static SETTINGS: &[u8; 104] = b"narenas:1,tcache_max:1024,tcache_nslots_small_max:32,\
        cache_oblivious:false,dirty_decay_ms:200,thp:never\0";
}

fn main() -> std::process::ExitCode {
    helm_logbook::run()
}
