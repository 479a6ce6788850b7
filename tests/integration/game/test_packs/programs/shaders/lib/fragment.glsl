// Draws PROGRAM_COLOR, which identifies the program, with the alpha of the surface's texture.

/*
const vec4 colortex0ClearColor = vec4(0.0, 0.0, 0.0, 1.0);
*/

uniform sampler2D gtexture;

/* RENDERTARGETS: 0 */
void main() {
    gl_FragData[0] = vec4(PROGRAM_COLOR, texture(gtexture, gl_TexCoord[0].xy).a);
}
