//! The allocator, and when it may take huge pages. They save a large synthesis a tenth of its time,
//! and would add half to the memory of a usual one.

/// Synthesis is mostly small allocations, at which this is much quicker than the system's.
#[cfg(feature = "deploy")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The bytes of a config with some fifty groups.
const LARGE_CONFIG: usize = 4 << 10;

pub fn start_small() {
    allow_huge_pages(false);
    // `.cargo/config.toml` holds this back, as what is allocated before `main` would take a huge page.
    #[cfg(feature = "deploy")]
    {
        const ARENA_KIB: std::ffi::c_long = 1 << 20;
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, ARENA_KIB);
    }
}

pub fn prepare_for(config: &[u8]) {
    if config.len() >= LARGE_CONFIG {
        allow_huge_pages(true);
    }
}

#[cfg(target_os = "linux")]
fn allow_huge_pages(is_allowed: bool) {
    rustix::thread::disable_transparent_huge_pages(!is_allowed).ok();
}

#[cfg(not(target_os = "linux"))]
fn allow_huge_pages(_: bool) {}
