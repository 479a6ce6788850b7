#version 120
// Writes two targets whose indices differ from the output locations.

uniform float viewWidth;
uniform int frameCounter;
uniform int worldTime;

varying vec2 texcoord;

/* DRAWBUFFERS:12 */
void main() {
    gl_FragData[0] = vec4(texcoord, gl_FragCoord.y / 256.0, 1.0);
    gl_FragData[1] = vec4(viewWidth / 255.0, float(frameCounter) * 20.0 / 255.0, float(worldTime) / 7500.0, 1.0);
}
