"""The pages under /classroom/."""
