#version 330 compatibility
// Red is block light and green is sky light, from 0 to 1. Blue is 1 on every surface.

/*
const vec4 colortex0ClearColor = vec4(0.0, 0.0, 0.0, 1.0);
*/

in vec2 lightLevels;

/* RENDERTARGETS: 0 */
void main() {
    gl_FragData[0] = vec4(lightLevels, 1.0, 1.0);
}
