"""Both ends of the local channel through which a command uses a process that has its models loaded."""
