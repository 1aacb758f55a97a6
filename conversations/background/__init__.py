"""What work in the background needs: leases, so that one worker does a job, and timers."""
