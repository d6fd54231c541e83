"""Turn bytes into text, with a module for each format. Start at `parse.parse`.

All these functions block, so keep them off the event loop.
"""

import warnings

# Importing trafilatura triggers this warning. It is about a downloader that we never use.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
