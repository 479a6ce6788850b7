// colortex0: the colour. colortex1: PROGRAM, mc_Entity.x / 100, entityId / 100. colortex2: the normal.
// colortex3: the normal map. colortex4: the specular map. colortex5: block light, the tangent's x and w.
#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif
VARYING vec2 texcoord;
VARYING vec4 tint;
VARYING vec3 normal;
VARYING vec4 attributes;

#ifdef VERTEX
in vec4 mc_Entity;
in vec4 at_tangent;

void main() {
    gl_Position = ftransform();
    texcoord = gl_MultiTexCoord0.xy;
    tint = gl_Color;
    normal = gl_Normal;
    attributes = vec4(gl_MultiTexCoord1.x / 240.0, at_tangent.xw * 0.5 + 0.5, mc_Entity.x / 100.0);
}
#else
uniform sampler2D tex;
uniform sampler2D normals;
uniform sampler2D specular;
uniform int entityId;

/* DRAWBUFFERS:012345 */
void main() {
    vec4 color = texture(tex, texcoord) * tint;
#ifdef OCCLUSION_IN_ALPHA
    color.a = texture(tex, texcoord).a;
#endif
    if (color.a < 0.01) {
        discard;
    }
    gl_FragData[0] = color;
    gl_FragData[1] = vec4(PROGRAM, attributes.w, float(entityId) / 100.0, 1.0);
    gl_FragData[2] = vec4(normal * 0.5 + 0.5, 1.0);
    gl_FragData[3] = texture(normals, texcoord);
    gl_FragData[4] = texture(specular, texcoord);
    gl_FragData[5] = vec4(attributes.xyz, 1.0);
}
#endif
