"""strew against itself: what a hub, more items, threads and checks cost."""
