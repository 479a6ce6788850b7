#version 120
// Reads and writes the same buffer, which requires double buffering.

uniform sampler2D gnormal;

varying vec2 texcoord;

/* DRAWBUFFERS:2 */
void main() {
    gl_FragData[0] = vec4(1.0 - texture2D(gnormal, texcoord).rgb, 1.0);
}
