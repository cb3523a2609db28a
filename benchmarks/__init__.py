"""topictide beside its peers. See docs/evaluation.md and docs/performance.md."""
