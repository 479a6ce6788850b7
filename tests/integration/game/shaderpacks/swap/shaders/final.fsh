#version 330 compatibility
#include "/lib/settings.glsl"
uniform sampler2D colortex0;
uniform sampler2D marker;

void main() {
    vec3 color = texelFetch(colortex0, ivec2(gl_FragCoord.xy), 0).rgb * GAIN;
#ifdef INVERT
    color = 1.0 - color;
#endif
#ifdef BROKEN
    color = undeclared;
#endif
    if (max(gl_FragCoord.x, gl_FragCoord.y) < MARKER_SIZE) color = texture(marker, vec2(0.5)).rgb;
    gl_FragColor = vec4(color, 1.0);
}
