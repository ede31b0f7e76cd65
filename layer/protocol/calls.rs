//! GL's calls, reduced to what they mean for a compute shader.
//!
//! GL has many spellings of one act: bind-to-edit and direct access, one slot and many, core and
//! extension. Each becomes the same [`Call`]. Enumerants and object names stay GL's own numbers.

use super::wire::{Wire, wire_enum, wire_struct};

wire_enum! {
    /// How a call says which buffer or framebuffer it means.
    #[derive(Copy)]
    pub enum Which {
        Bound { target: u32 },
        Named { name: u32 },
    }
}

wire_enum! {
    /// How a call says which texture it means. A target may be one face of a cube.
    #[derive(Copy)]
    pub enum WhichTexture {
        Bound { target: u32 },
        OnUnit { unit: u32, target: u32 },
        Named { name: u32 },
        /// `EXT_direct_state_access` makes the texture at its first use, so it gives a target.
        NamedAs { name: u32, target: u32 },
    }
}

wire_struct! {
    /// Bytes of a buffer, as the program gave them.
    #[derive(Copy, Default)]
    pub struct Span {
        pub offset: isize,
        pub size: isize,
    }
}

wire_struct! {
    /// A buffer on an indexed binding point. With no span, all of it.
    #[derive(Copy, Default)]
    pub struct BufferRange {
        pub buffer: u32,
        pub span: Option<Span>,
    }
}

wire_struct! {
    #[derive(Copy, Default)]
    pub struct VertexBuffer {
        pub buffer: u32,
        pub offset: isize,
        pub stride: i32,
    }
}

wire_struct! {
    /// The arguments of `glBindImageTexture`. With no layer, the binding is layered.
    #[derive(Copy)]
    pub struct ImageUnit {
        pub texture: u32,
        pub level: i32,
        pub layer: Option<i32>,
        pub access: u32,
        pub format: u32,
    }
}

wire_struct! {
    /// Part of one level of a texture. With no size, all of it.
    #[derive(Copy)]
    pub struct Texels {
        pub texture: WhichTexture,
        pub level: i32,
        pub start: [i32; 3],
        pub size: Option<[i32; 3]>,
    }
}

wire_enum! {
    /// Where the texels of an upload come from.
    #[derive(Copy)]
    pub enum Origin {
        /// An address, or an offset if a pixel buffer is bound.
        Pixels { pointer: usize },
        Framebuffer,
        Constant,
    }
}

wire_enum! {
    /// Which vertices a draw is sure to fetch.
    #[derive(Copy)]
    pub enum Vertices {
        None,
        Run { first: i32, count: i32 },
        /// Indices, instances or a buffer decide the rest.
        From { first: i32 },
    }
}

wire_struct! {
    /// A draw, with the offsets at which it reads each kind of buffer.
    #[derive(Copy)]
    pub struct Draw {
        pub vertices: Vertices,
        pub indices: Option<usize>,
        pub indirect: Option<usize>,
        pub draw_count: Option<usize>,
    }
}

wire_enum! {
    #[derive(Copy)]
    pub enum Groups {
        Count { count: [u32; 3] },
        Sized { count: [u32; 3], size: [u32; 3] },
        Indirect { offset: isize },
    }
}

wire_enum! {
    #[derive(Copy)]
    pub enum ObjectKind {
        Buffer,
        Texture,
        Sampler,
        Framebuffer,
        VertexArray,
        Shader,
        Program,
        Pipeline,
    }
}

wire_struct! {
    /// One active resource of a program, as `glGetProgramResourceiv` describes it.
    pub struct Resource {
        pub interface: u32,
        pub name: String,
        pub properties: Vec<Property>,
        /// `GL_ACTIVE_VARIABLES` of a block, or the unit of each element of an image or sampler.
        pub list: Vec<i32>,
    }
}

wire_struct! {
    pub struct Property {
        pub name: u32,
        pub value: i32,
    }
}

wire_struct! {
    pub struct Limit {
        /// GL's name, with `[0]` to `[2]` after one that has axes.
        pub name: String,
        pub value: u64,
    }
}

wire_struct! {
    pub struct DriverFacts {
        pub vendor: String,
        pub renderer: String,
        pub version: String,
        pub extensions: Vec<String>,
        pub limits: Vec<Limit>,
    }
}

wire_enum! {
    /// What a program was made from.
    pub enum Ingredients {
        Shaders { names: Vec<u32> },
        Source { stage: u32, source: String },
        /// A hash of the bytes given to `glProgramBinary`.
        Binary { hash: u64 },
    }
}

wire_struct! {
    /// The result of a link.
    pub struct Linked {
        pub succeeded: bool,
        pub log: String,
        /// Only for a compute program of fixed size.
        pub local_size: Option<[u32; 3]>,
        /// In the order of their indices, within each interface.
        pub resources: Vec<Resource>,
        /// Only for a compute program.
        pub driver: Option<DriverFacts>,
    }
}

wire_enum! {
    /// Where a `program` or `array` is optional, its absence means the current one.
    pub enum Call {
        CreateContext { context: usize, shares_with: usize },
        DestroyContext { context: usize },
        Delete { kind: ObjectKind, names: Vec<u32> },
        Label { identifier: u32, name: u32, label: String },
        PushAttributes { mask: u32 },
        PopAttributes,
        /// Until it ends, calls may go into a display list in place of taking effect.
        DisplayList { begins: bool },

        BindBuffer { target: u32, buffer: u32 },
        BindBufferRange { target: u32, index: u32, range: BufferRange },
        BindBufferRanges { target: u32, first: u32, ranges: Vec<BufferRange> },
        AllocateBuffer { buffer: Which, size: isize, filled: bool },
        WriteBuffer { buffer: Which, span: Option<Span> },
        ReadBuffer { buffer: Which, span: Span },
        CopyBuffer { from: Which, to: Which, source: Span, offset: isize },
        /// `access` holds the bits of `glMapBufferRange`.
        MapBuffer { buffer: Which, span: Option<Span>, access: u32 },
        UnmapBuffer { buffer: Which },
        /// From now on, something that the layer does not follow may write the buffer.
        ExposeBuffer { buffer: Which },
        StoreQuery { buffer: Which, offset: isize },
        BeginFeedback,
        BindFeedback,

        CreateTextures { target: u32, names: Vec<u32> },
        ActiveTexture { unit: u32 },
        BindTexture { unit: Option<u32>, target: u32, texture: u32 },
        BindTextureUnit { unit: u32, texture: u32 },
        BindTextureUnits { first: u32, textures: Vec<u32> },
        BindSampler { unit: u32, sampler: u32 },
        BindSamplers { first: u32, samplers: Vec<u32> },
        BindImage { unit: u32, image: ImageUnit },
        BindImages { first: u32, textures: Vec<u32> },
        /// `glTexImage`, with the type of its pixels, which completes an unsized format.
        DefineLevel { texels: Texels, format: u32, pixel_type: u32, origin: Origin },
        AllocateTexture { texture: WhichTexture, levels: i32, format: u32, size: [i32; 3] },
        /// The texture gets storage that the layer cannot describe, such as an `EGLImage`.
        ImportTexture { texture: WhichTexture },
        ExposeTexture { texture: u32 },
        ViewTexture {
            texture: WhichTexture, of: u32, format: u32, levels: [u32; 2], layers: [u32; 2],
        },
        TextureBuffer { texture: WhichTexture, format: u32, range: BufferRange },
        WriteTexture { texels: Texels, origin: Origin },
        ReadTexture { texels: Texels, pointer: usize },
        /// Renderbuffers are left out.
        CopyTexture { from: Option<Texels>, to: Option<Texels> },
        GenerateMipmaps { texture: WhichTexture },
        TextureParameter { texture: WhichTexture, name: u32, values: [f32; 4] },
        SamplerParameter { sampler: u32, name: u32, values: [f32; 4] },

        BindFramebuffer { target: u32, framebuffer: u32 },
        /// `target` may name a cube's face. Texture 0 also stands for a renderbuffer.
        Attach {
            framebuffer: Which, attachment: u32, target: u32, texture: u32, level: i32,
            layer: Option<i32>,
        },
        DrawBuffers { framebuffer: Which, attachments: Vec<u32> },
        ReadFrom { framebuffer: Which, attachment: u32 },
        /// `colour` is false where only depth or stencil is concerned. With no `only`, every draw
        /// buffer is.
        Clear { framebuffer: Which, colour: bool, only: Option<i32> },
        Blit { from: Which, to: Which, colour: bool },
        ReadPixels { start: [i32; 2], size: [i32; 2], format: u32, pointer: usize },

        BindVertexArray { array: u32 },
        EnableAttribute { array: Option<u32>, index: u32, enabled: bool },
        /// With no `buffer`, the one bound to `GL_ARRAY_BUFFER`.
        AttributePointer {
            array: Option<u32>, index: u32, buffer: Option<u32>, offset: isize, stride: i32,
        },
        AttributeBinding { array: Option<u32>, index: u32, binding: u32 },
        BindVertexBuffer { array: Option<u32>, binding: u32, buffer: VertexBuffer },
        BindVertexBuffers { array: Option<u32>, first: u32, buffers: Vec<VertexBuffer> },
        ElementBuffer { array: u32, buffer: u32 },
        Draw { draw: Draw },

        Compile { shader: u32, stage: u32, source: String },
        /// The shaders are given SPIR-V or a vendor's binary.
        ShaderBinary { shaders: Vec<u32> },
        Link { program: u32, from: Ingredients, linked: Box<Linked> },
        SaveBinary { program: u32, hash: u64 },
        UseProgram { program: u32 },
        BindPipeline { pipeline: u32 },
        UseStages { pipeline: u32, stages: u32, program: u32 },
        ActiveProgram { pipeline: u32, program: u32 },
        BlockBinding { program: u32, interface: u32, index: u32, binding: u32 },
        SetUniform { program: Option<u32>, location: i32, count: i32 },
        /// These two may set the units of images and samplers.
        SetInteger { program: Option<u32>, location: i32, value: i32 },
        SetIntegers { program: Option<u32>, location: i32, values: Vec<i32> },
        /// `glGetUniformLocation` gave -1.
        NoSuchUniform { program: u32, name: String },

        Dispatch { groups: Groups },
        Barrier { bits: u32 },
        /// `glFinish`, or a wait for a fence.
        Wait,
    }
}
