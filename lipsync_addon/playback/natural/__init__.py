"""`natural`: coarticulated speech, timed to the frames that will show it."""
