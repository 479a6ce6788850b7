#version 120
// Increments two buffers each frame. Only colortex4, which is never cleared, accumulates.

uniform sampler2D colortex4;
uniform sampler2D colortex5;

varying vec2 texcoord;

const bool gaux1Clear = false;

/* DRAWBUFFERS:45 */
void main() {
    gl_FragData[0] = texture2D(colortex4, texcoord) + 10.0 / 255.0;
    gl_FragData[1] = texture2D(colortex5, texcoord) + 10.0 / 255.0;
}
