"""Types that cross a process boundary. New fields get defaults, so that old histories load."""
