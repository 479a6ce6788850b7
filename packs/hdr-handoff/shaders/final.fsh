#version 120
// Red is 1 if colortex0 has the exact colour that the terrain program wrote, and green is 1 if colortex1 has its
// values.

uniform sampler2D colortex0;
uniform sampler2D colortex1;

varying vec2 texcoord;

void main() {
    bool color = texture2D(colortex0, texcoord) == vec4(6.0, 2.5, 0.125, 1.0);
    bool values = floor(texture2D(colortex1, texcoord) * 65535.0 + 0.5) == vec4(12345.0, 54321.0, 65534.0, 40001.0);
    gl_FragColor = vec4(color, values, 0.0, 1.0);
}
