in vec2 mc_midTexCoord;
out vec2 texcoord;
out vec4 tint;
out vec2 tileOrigin;
out vec2 tileSize;
out vec2 tileFraction;

void main() {
    gl_Position = ftransform();
    texcoord = (gl_TextureMatrix[0] * gl_MultiTexCoord0).xy;
    tint = gl_Color;

    // Parallax mapping assumes that each vertex is a corner of an atlas tile whose centre is mc_midTexCoord.
    vec2 tileCenter = (gl_TextureMatrix[0] * vec4(mc_midTexCoord, 0.0, 1.0)).xy;
    vec2 cornerOffset = texcoord - tileCenter;
    tileOrigin = tileCenter - abs(cornerOffset);
    tileSize = 2.0 * abs(cornerOffset);
    tileFraction = 0.5 + 0.5 * sign(cornerOffset);
}
