// One process for all that needs the browser, which is slow to start.

import "./page/sizing.js";
import "./page/snippets.js";
import "./page/playground.js";
import "./page/files.js";
import "./page/access.js";
import "./page/package.js";
