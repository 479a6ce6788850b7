// Draws the albedo without lighting. The rotated channels distinguish the pack's surfaces from Godot's.

//#define TILE_COORDINATES

/*
const vec4 colortex0ClearColor = vec4(0.0, 0.0, 0.0, 1.0);
*/

uniform sampler2D gtexture;
in vec2 texcoord;
in vec4 tint;
in vec2 tileOrigin;
in vec2 tileSize;
in vec2 tileFraction;

/* RENDERTARGETS: 0 */
void main() {
#ifdef TILE_COORDINATES
    vec2 uv = tileOrigin + tileSize * fract(tileFraction);
#else
    vec2 uv = texcoord;
#endif
    gl_FragData[0] = (texture(gtexture, uv) * tint).gbra;
}
