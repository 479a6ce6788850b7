//! Chooses how finely each instance is tessellated, shares the results, and moves large jobs to worker threads.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::task::Poll;
use std::time::{Duration, Instant};

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::QuantizedScale;
use super::split::{EdgeLengthMetric, split_long_edges};
use crate::MeshKey;
use crate::mesh::{ExtractedMesh, MeshData, SurfaceData};

/// The most triangles that are added to one instance. Above it, the edge length doubles until they fit.
const INSTANCE_TRIANGLE_BUDGET: usize = 1 << 17;
/// Each time that this many triangles have been added to the scene, the edge length doubles for later instances.
const SCENE_TRIANGLE_BUDGET: usize = 1 << 20;
/// A mesh is tessellated around the camera if its diagonal is longer than this many edges, and it has few triangles.
const ADAPTIVE_MIN_DIAGONAL: f32 = 128.0;
const ADAPTIVE_MAX_TRIANGLE_COUNT: usize = 4096;
/// A job runs on the calling thread if it reads and adds at most this many triangles, and the frame has time left.
const INLINE_TRIANGLE_COUNT: usize = 4096;
/// The time that inline jobs may take in a frame.
const INLINE_TIME_BUDGET: Duration = Duration::from_millis(2);
/// No further result is accepted from the workers in a frame once this many triangles have been.
const UPLOAD_TRIANGLE_BUDGET: usize = 1 << 16;

/// How an instance uses a mesh.
#[derive(Clone, Copy, Debug)]
pub struct TessellationRequest {
    pub scale: QuantizedScale,
    /// The number of copies that are drawn, which is more than 1 for a multimesh.
    pub instance_count: usize,
    /// The camera in mesh space, if all copies share one such space.
    pub camera_local_position: Option<Vec3>,
    /// The triangles that have been added to all other instances.
    pub scene_added_count: usize,
}

/// `Mesh` is the backend's uploaded form.
pub struct TessellatedMesh<Mesh> {
    pub mesh: Mesh,
    pub added_count: usize,
    /// Whether it is fine only around the camera position of its request.
    pub is_adaptive: bool,
}

/// `None` means that the original mesh is to be drawn.
pub type Tessellation<Mesh> = Option<Rc<TessellatedMesh<Mesh>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Job {
    mesh: MeshKey,
    scale: QuantizedScale,
    camera_position_bits: Option<[u32; 3]>,
}

struct OverBudget;

/// The number of added triangles, and the surfaces if that is not 0.
type JobResult = Result<(usize, Vec<SurfaceData>), OverBudget>;

pub struct TessellationCache<Mesh> {
    upload: fn(&[SurfaceData]) -> Mesh,
    /// The results of uniform jobs, with `None` for a scale that is over budget.
    uniform_results: FxHashMap<MeshKey, FxHashMap<QuantizedScale, Option<Tessellation<Mesh>>>>,
    running_jobs: FxHashSet<Job>,
    /// The results that arrived for this frame. Those that no instance requests are dropped with the next.
    finished_jobs: FxHashMap<Job, JobResult>,
    sender: Sender<(Job, JobResult)>,
    receiver: Receiver<(Job, JobResult)>,
    /// `None` while loading, when every job runs inline.
    inline_time_left: Option<Duration>,
}

impl<Mesh> TessellationCache<Mesh> {
    pub fn new(upload: fn(&[SurfaceData]) -> Mesh) -> Self {
        let (sender, receiver) = channel();
        Self {
            upload,
            uniform_results: FxHashMap::default(),
            running_jobs: FxHashSet::default(),
            finished_jobs: FxHashMap::default(),
            sender,
            receiver,
            inline_time_left: None,
        }
    }

    /// Returns whether results have arrived. If so, every pending request must be repeated in this frame.
    pub fn begin_frame(&mut self, is_loading: bool) -> bool {
        self.inline_time_left = if is_loading { None } else { Some(INLINE_TIME_BUDGET) };
        self.finished_jobs.clear();
        let mut triangle_count = 0;
        while triangle_count < UPLOAD_TRIANGLE_BUDGET
            && let Ok((job, result)) = self.receiver.try_recv()
        {
            triangle_count += result.as_ref().map_or(0, |(added_count, _)| *added_count);
            self.running_jobs.remove(&job);
            self.finished_jobs.insert(job, result);
        }
        !self.finished_jobs.is_empty()
    }

    /// Makes the remaining requests of this frame run inline, however long they take.
    pub fn remove_time_budget(&mut self) {
        self.inline_time_left = None;
    }

    pub fn remove_mesh(&mut self, key: MeshKey) {
        self.uniform_results.remove(&key);
    }

    /// Returns the finest tessellation of `mesh` within the budgets. A mesh without vertex data is left as it is.
    pub fn request(
        &mut self,
        key: MeshKey,
        mesh: &ExtractedMesh,
        request: TessellationRequest,
    ) -> Poll<Tessellation<Mesh>> {
        let Some(data) = &mesh.data else { return Poll::Ready(None) };
        let mut scale = request.scale.reduce_by(request.scene_added_count / SCENE_TRIANGLE_BUDGET);
        if let Some(camera) = request.camera_local_position
            && scale.measure_diagonal(mesh.bounds) > ADAPTIVE_MIN_DIAGONAL
            && data.triangle_count() <= ADAPTIVE_MAX_TRIANGLE_COUNT
        {
            let job =
                Job { mesh: key, scale, camera_position_bits: Some(camera.to_array().map(f32::to_bits)) };
            let Poll::Ready(result) = self.poll_job(job, data) else { return Poll::Pending };
            if let Some(tessellation) = result {
                return Poll::Ready(tessellation);
            }
        }
        while scale.measure_diagonal(mesh.bounds) > 1.0 {
            let result = match self.uniform_results.get(&key).and_then(|results| results.get(&scale)) {
                Some(cached) => cached.clone(),
                None => {
                    let job = Job { mesh: key, scale, camera_position_bits: None };
                    let Poll::Ready(result) = self.poll_job(job, data) else { return Poll::Pending };
                    self.uniform_results.entry(key).or_default().insert(scale, result.clone());
                    result
                }
            };
            if let Some(tessellation) = result {
                let added_count = tessellation.as_ref().map_or(0, |mesh| mesh.added_count);
                if added_count * request.instance_count <= INSTANCE_TRIANGLE_BUDGET {
                    return Poll::Ready(tessellation);
                }
            }
            scale = scale.reduce_by(1);
        }
        Poll::Ready(None)
    }

    /// Runs `job` or starts it on a worker. A ready `None` means that it is over budget.
    fn poll_job(&mut self, job: Job, data: &Arc<MeshData>) -> Poll<Option<Tessellation<Mesh>>> {
        let Some(result) = self.finished_jobs.remove(&job).or_else(|| self.try_run_inline(job, data)) else {
            if self.running_jobs.insert(job) {
                let sender = self.sender.clone();
                let data = data.clone();
                // Sending fails only if the cache has been dropped, and then nothing needs the result.
                rayon::spawn(move || drop(sender.send((job, run_job(job, &data, INSTANCE_TRIANGLE_BUDGET)))));
            }
            return Poll::Pending;
        };
        let is_adaptive = job.camera_position_bits.is_some();
        Poll::Ready(result.ok().map(|(added_count, surfaces)| {
            let upload = || TessellatedMesh { mesh: (self.upload)(&surfaces), added_count, is_adaptive };
            (!surfaces.is_empty()).then(|| Rc::new(upload()))
        }))
    }

    fn try_run_inline(&mut self, job: Job, data: &MeshData) -> Option<JobResult> {
        let Some(time_left) = self.inline_time_left else {
            return Some(run_job(job, data, INSTANCE_TRIANGLE_BUDGET));
        };
        if time_left.is_zero()
            || data.triangle_count() > INLINE_TRIANGLE_COUNT
            || self.running_jobs.contains(&job)
        {
            return None;
        }
        let start = Instant::now();
        let result = run_job(job, data, INLINE_TRIANGLE_COUNT);
        self.inline_time_left = Some(time_left.saturating_sub(start.elapsed()));
        Some(result).filter(Result::is_ok)
    }
}

/// An adaptive job returns its surfaces even if it added nothing, since the camera may come nearer.
fn run_job(job: Job, data: &MeshData, max_added_count: usize) -> JobResult {
    let camera_local_position =
        job.camera_position_bits.map(|bits| Vec3::from_array(bits.map(f32::from_bits)));
    let metric = EdgeLengthMetric { scale: job.scale.to_edge_units(), camera_local_position };
    let Some(mut surfaces) = data.surfaces.iter().map(SurfaceData::decode).collect::<Option<Vec<_>>>() else {
        return Ok((0, Vec::new()));
    };
    let mut added_count = 0;
    for surface in &mut surfaces {
        added_count += split_long_edges(surface, metric, max_added_count - added_count).ok_or(OverBudget)?;
    }
    if added_count == 0 && camera_local_position.is_none() {
        surfaces.clear();
    }
    Ok((added_count, surfaces.iter().map(SurfaceData::encode).collect()))
}

#[cfg(test)]
mod tests {
    use super::super::split::tests::create_square;
    use super::*;
    use crate::ResourceHandle;

    const KEY: MeshKey = MeshKey(1);
    const REQUEST: TessellationRequest = TessellationRequest {
        scale: QuantizedScale([0; 3]),
        instance_count: 1,
        camera_local_position: None,
        scene_added_count: 0,
    };

    fn create_mesh(size: f32) -> ExtractedMesh {
        let surface = SurfaceData::encode(&create_square(size));
        let bounds = surface.bounds;
        let data = Some(Arc::new(MeshData { surfaces: vec![surface] }));
        ExtractedMesh { handle: ResourceHandle(1), bounds, surface_count: 1, is_dynamic: false, data }
    }

    /// The uploaded form is the triangle count.
    fn create_cache() -> TessellationCache<usize> {
        TessellationCache::new(|surfaces| surfaces[0].triangle_count())
    }

    fn request_while_loading(size: f32, request: TessellationRequest) -> Tessellation<usize> {
        let Poll::Ready(tessellation) = create_cache().request(KEY, &create_mesh(size), request) else {
            panic!("a request is pending while loading")
        };
        tessellation
    }

    #[test]
    fn keeps_original_of_block_sized_mesh() {
        assert!(request_while_loading(1.0, REQUEST).is_none());
    }

    #[test]
    fn coarsens_mesh_with_many_copies_or_in_full_scene() {
        let count_triangles = |request| request_while_loading(16.0, request).unwrap().mesh;
        assert_eq!(count_triangles(REQUEST), 512);
        assert_eq!(count_triangles(TessellationRequest { instance_count: 1000, ..REQUEST }), 128);
        assert_eq!(
            count_triangles(TessellationRequest { scene_added_count: SCENE_TRIANGLE_BUDGET, ..REQUEST }),
            128
        );
    }

    #[test]
    fn tessellates_large_plane_around_camera() {
        let request = TessellationRequest { camera_local_position: Some(Vec3::ZERO), ..REQUEST };
        assert!(request_while_loading(4000.0, request).unwrap().is_adaptive);
        assert!(!request_while_loading(16.0, request).unwrap().is_adaptive);
    }

    #[test]
    fn runs_large_job_on_worker_and_shares_result() {
        let mesh = create_mesh(128.0);
        let mut cache = create_cache();
        cache.begin_frame(false);
        assert!(cache.request(KEY, &mesh, REQUEST).is_pending());
        while !cache.begin_frame(false) {
            std::thread::yield_now();
        }
        let [Poll::Ready(Some(first)), Poll::Ready(Some(second))] =
            [(); 2].map(|()| cache.request(KEY, &mesh, REQUEST))
        else {
            panic!("the finished job gave no mesh")
        };
        assert_eq!(first.mesh, 128 * 128 * 2);
        assert!(Rc::ptr_eq(&first, &second));
    }
}
