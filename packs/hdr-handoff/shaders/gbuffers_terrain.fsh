#version 120
// Writes a colour above 1, and four 16 bit values that need more precision than a half float has.

/*
const int colortex0Format = R11F_G11F_B10F;
const int colortex1Format = RGBA16;
*/

/* DRAWBUFFERS:01 */
void main() {
    gl_FragData[0] = vec4(6.0, 2.5, 0.125, 1.0);
    gl_FragData[1] = vec4(12345.0, 54321.0, 65534.0, 40001.0) / 65535.0;
}
