// Each part of the page listens to the store, which the server fills.

import { poll } from "./api.js";
import "./blackboard.js";
import "./graph.js";
import "./inspector.js";
import "./keys.js";
import "./leaves.js";
import "./palette.js";
import "./source.js";
import "./timeline.js";
import "./toolbar.js";
import "./why.js";

poll();
