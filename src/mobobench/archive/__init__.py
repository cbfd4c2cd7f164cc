"""The manifest, the archive, and checking one."""
