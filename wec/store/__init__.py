"""Where bytes live: folders and object storage, safe writes, and the store of a run."""
