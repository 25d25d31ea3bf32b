"""What both engines share: a job, its safe output and its record; and the in-process engine."""
