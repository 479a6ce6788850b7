#version 120
// Four vertical bands: coordinates, uniforms, whether the pixel is sky, and whether the noise texture varies.

uniform sampler2D colortex1;
uniform sampler2D colortex2;
uniform sampler2D depthtex0;
uniform sampler2D noisetex;

varying vec2 texcoord;

void main() {
    vec3 color;
    if (texcoord.x < 0.25) {
        color = texture2D(colortex1, texcoord).rgb;
    } else if (texcoord.x < 0.5) {
        color = texture2D(colortex2, texcoord).rgb;
    } else if (texcoord.x < 0.75) {
        color = texture2D(depthtex0, texcoord).r == 1.0 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0);
    } else {
        vec3 lowest = vec3(1.0), highest = vec3(0.0);
        for (int i = 0; i < 64; i++) {
            vec3 noise = texture2D(noisetex, vec2(i, 0) / 256.0 + 0.5 / 256.0).rgb;
            lowest = min(lowest, noise);
            highest = max(highest, noise);
        }
        color = step(0.5, highest - lowest);
    }
    gl_FragColor = vec4(color, 1.0);
}
