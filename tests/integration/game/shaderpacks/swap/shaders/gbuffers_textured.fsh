#version 330 compatibility
uniform sampler2D gtexture;
in vec2 texcoord;
in vec4 tint;

/* RENDERTARGETS: 0 */
void main() {
    gl_FragData[0] = (texture(gtexture, texcoord) * tint).gbra;
}
