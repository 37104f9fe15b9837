"""The public calls. They check, delegate and tabulate, and do no arithmetic of their own."""
