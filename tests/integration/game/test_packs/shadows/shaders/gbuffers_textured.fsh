#version 330 compatibility
// Draws lit surfaces in green and shadowed surfaces in red.

const int shadowMapResolution = 128;
const float shadowDistance = 16.0;
const float DEPTH_BIAS = 0.004;

uniform sampler2D shadowtex0;
in vec3 shadowCoordinate;

/* RENDERTARGETS: 0 */
void main() {
    float visibility = step(shadowCoordinate.z - DEPTH_BIAS, texture(shadowtex0, shadowCoordinate.xy).r);
    gl_FragData[0] = vec4(1.0 - visibility, visibility, 0.0, 1.0);
}
