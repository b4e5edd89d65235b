"""newspool: collect news from many sources, quickly and politely. `job.pool.run_pool` is the public function."""

__version__ = "1.0.0"
