// Each part of the page listens to the store, which the server fills.

import { poll } from "./api.js";
import "./run/blackboard.js";
import "./view/graph.js";
import "./editor/declarations.js";
import "./editor/declare.js";
import "./editor/inspector.js";
import "./editor/keys.js";
import "./game/agents.js";
import "./keys.js";
import "./run/leaves.js";
import "./run/logs.js";
import "./run/profile.js";
import "./run/slots.js";
import "./editor/palette.js";
import "./view/source.js";
import "./run/timeline.js";
import "./toolbar.js";
import "./run/why.js";

poll();
