#version 120
// The fallback for a missing vertex shader. Writes the outputs of OpenGL's fixed-function pipeline.

void main() {
    gl_Position = ftransform();
    gl_FrontColor = gl_Color;
    gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
    gl_TexCoord[1] = gl_TextureMatrix[1] * gl_MultiTexCoord1;
    gl_FogFragCoord = length((gl_ModelViewMatrix * gl_Vertex).xyz);
}
