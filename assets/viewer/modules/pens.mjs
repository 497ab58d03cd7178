// Two pens with the same strokes, so that each figure is written once for screen, PNG and SVG.
// A line is a flat array [x0, y0, x1, y1, ...]; a NaN lifts the pen.
// A style has any of: fill, stroke, width, dash, alpha, closed.

const FONT = getComputedStyle(document.documentElement).getPropertyValue("--font");
const SVG = "http://www.w3.org/2000/svg";
const ruler = document.createElement("canvas").getContext("2d");

const font = ({ size = 11, bold }) => `${bold ? 600 : 400} ${size}px ${FONT}`;

export function textWidth(text, style = {}) {
  ruler.font = font(style);
  return ruler.measureText(text).width;
}

function trace(lines, closed, path) {
  for (const line of lines) {
    let down = false;
    for (let i = 0; i < line.length; i += 2) {
      const known = !Number.isNaN(line[i] + line[i + 1]);
      if (known) path[down ? "lineTo" : "moveTo"](line[i], line[i + 1]);
      down = known;
    }
    if (closed && down) path.closePath();
  }
}

export class CanvasPen {
  constructor(canvas, width, height, scale) {
    const [across, down] = [Math.round(width * scale), Math.round(height * scale)];
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
      Object.assign(canvas.style, { width: `${across / scale}px`, height: `${down / scale}px` });
    }
    this.context = canvas.getContext("2d");
    this.context.reset();
    this.context.scale(scale, scale);
    this.context.lineJoin = "round";
  }

  #paint({ fill, stroke, width = 1, dash = [], alpha = 1, round }) {
    const context = this.context;
    context.globalAlpha = alpha;
    if (fill) {
      context.fillStyle = fill;
      context.fill("evenodd");
    }
    if (stroke) {
      Object.assign(context, { strokeStyle: stroke, lineWidth: width, lineCap: round ? "round" : "butt" });
      context.setLineDash(dash);
      context.stroke();
    }
  }

  lines(lines, style) {
    this.context.beginPath();
    trace(lines, style.closed, this.context);
    this.#paint(style);
  }

  rect(x, y, width, height, style) {
    this.context.beginPath();
    this.context.rect(x, y, width, height);
    this.#paint(style);
  }

  circle(x, y, radius, style) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#paint(style);
  }

  // `y` is the middle of the line of text.
  text(text, x, y, style) {
    const { context } = this;
    const { fill, align = "start", halo, upright, size = 11 } = style;
    context.save();
    context.translate(x, y);
    if (upright) context.rotate(-Math.PI / 2);
    Object.assign(context, { font: font(style), textAlign: align, globalAlpha: 1, fillStyle: fill });
    if (halo) {
      Object.assign(context, { strokeStyle: halo, lineWidth: 3 });
      context.setLineDash([]);
      context.strokeText(text, 0, 0.35 * size);
    }
    context.fillText(text, 0, 0.35 * size);
    context.restore();
  }

  image(canvas, x, y, width, height, { smooth }) {
    Object.assign(this.context, { globalAlpha: 1, imageSmoothingEnabled: smooth });
    this.context.drawImage(canvas, x, y, width, height);
  }

  // Draws with the origin at the box's corner, and nothing outside the box.
  within(x, y, width, height, draw) {
    this.context.save();
    this.context.translate(x, y);
    this.context.beginPath();
    this.context.rect(0, 0, width, height);
    this.context.clip();
    draw();
    this.context.restore();
  }
}

export class SvgPen {
  #clips = 0;

  constructor(width, height) {
    this.root = this.parent = document.createElementNS(SVG, "svg");
    const size = { width, height, viewBox: `0 0 ${width} ${height}` };
    this.#set(this.root, { ...size, "font-family": FONT, "stroke-linejoin": "round" });
  }

  #set(node, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
      if (value != null) node.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
    }
    return node;
  }

  #add(tag, attributes, parent = this.parent) {
    return parent.appendChild(this.#set(document.createElementNS(SVG, tag), attributes));
  }

  #shape(tag, attributes, { fill = "none", stroke, width, dash, alpha, round }) {
    const line = { stroke, "stroke-width": width, "stroke-dasharray": dash?.join(" ") };
    const cap = { "stroke-linecap": round ? "round" : null };
    this.#add(tag, { ...attributes, ...line, ...cap, fill, opacity: alpha });
  }

  lines(lines, style) {
    let d = "";
    const step = (command) => (x, y) => (d += `${command}${+x.toFixed(2)} ${+y.toFixed(2)}`);
    trace(lines, style.closed, { moveTo: step("M"), lineTo: step("L"), closePath: () => (d += "Z") });
    if (d) this.#shape("path", { d, "fill-rule": "evenodd" }, style);
  }

  rect(x, y, width, height, style) {
    this.#shape("rect", { x, y, width, height }, style);
  }

  circle(cx, cy, r, style) {
    this.#shape("circle", { cx, cy, r }, style);
  }

  text(text, x, y, { fill, align = "start", halo, upright, size = 11, bold }) {
    const place = {
      x,
      y: y + 0.35 * size,
      "font-size": size,
      "font-weight": bold ? "bold" : null,
      "text-anchor": align === "center" ? "middle" : align,
      transform: upright ? `rotate(-90 ${x} ${y})` : null,
    };
    if (halo) this.#add("text", { ...place, fill: halo, stroke: halo, "stroke-width": 3 }).textContent = text;
    this.#add("text", { ...place, fill }).textContent = text;
  }

  image(canvas, x, y, width, height, { smooth }) {
    const look = { preserveAspectRatio: "none", "image-rendering": smooth ? null : "optimizeSpeed" };
    const node = this.#add("image", { x, y, width, height, ...look });
    // Illustrator and older Inkscape read only the xlink form.
    node.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", canvas.toDataURL());
  }

  within(x, y, width, height, draw) {
    const [outer, id] = [this.parent, `clip${this.#clips++}`];
    this.#add("rect", { width, height }, this.#add("clipPath", { id }));
    this.parent = this.#add("g", { transform: `translate(${x} ${y})`, "clip-path": `url(#${id})` });
    draw();
    this.parent = outer;
  }
}
