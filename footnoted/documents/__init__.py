"""Bytes to text, one file for each format. All of it blocks, so keep it off the event loop."""

import warnings

# Importing trafilatura sets this off, about a downloader of its own that we never use.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
